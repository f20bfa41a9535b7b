#include "encoder/search/hints.h"

#include "encoder/search/protocol.h"
#include "encoder/search/synchronise.h"

TvTerms tv_find_hint(TvEncoding *encoding, const TvRequest *request) {
    switch (request->kind) {
    case TV_HINT_RULES: return tv_accepted_guesses(encoding, request);
    case TV_HINT_NESTED_RULES: return tv_guess_nested_rules(request);
    case TV_HINT_READS:
    case TV_HINT_UPDATES: return tv_guess_observations(request);
    case TV_HINT_TAKER: return tv_guess_taker(request);
    case TV_HINT_TICKET: return tv_guess_ticket(encoding, request);
    default: return (TvTerms){0};
    }
}
