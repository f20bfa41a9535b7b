#include "encoder/search/hints.h"

TvTerms tv_find_hint(TvEncoding *encoding, const TvRequest *request) {
    (void)encoding;
    switch (request->kind) {
    default: return (TvTerms){0};
    }
}
