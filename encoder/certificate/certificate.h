/* A certificate, read from its lines. docs/evidence.md has the format. Nothing in it is believed. */
#ifndef TV_ENCODER_CERTIFICATE_CERTIFICATE_H
#define TV_ENCODER_CERTIFICATE_CERTIFICATE_H

#include "encoder/certificate/address.h"
#include "encoder/check/theorem.h"

typedef struct {
    const char *line, *key;
    TvRole role;
    TvRange range;
    size_t arity;
} TvSavedSymbol;

/* Its arguments have the number and the sorts that its kind wants. */
typedef struct TvSavedTerm TvSavedTerm;
typedef TV_LIST(const TvSavedTerm *) TvSavedTerms;
struct TvSavedTerm {
    TvTermKind kind;
    TvSavedTerms arguments;
    TV_LIST(TvInt) coefficients;
    TvInt constant;
    const TvSavedSymbol *symbol;
    int side, bits, depth;
    bool is_expected;
};

typedef struct {
    const char *line;
    TvSavedTerms terms;
    bool is_used;
} TvSavedAnswer;

typedef enum {
    TV_SECTION_THEOREM,
    TV_SECTION_UNCONFIRMED, /* this and the rest are case splits */
    TV_SECTION_DISJUNCTION,
    TV_SECTION_VALUES,
} TvSectionKind;

typedef struct {
    size_t first, second; /* accesses */
    TvRaceKind kind;
} TvSavedPair;

/* Problem 0 is the kernel under its contract. The parts of each split get the next numbers. */
typedef struct {
    const char *line;
    TvSectionKind kind;
    size_t problem;

    TvClaim claim;
    TV_LIST(TvSavedPair) open;
    size_t clause;
    bool separates;
    TvExpr quantity;
    TV_LIST(TvInt) values;

    /* The encoding of a theorem or of a split into values. */
    bool has_launch, keeps_contents, uses_annotations;
    size_t launch;
    TV_LIST(size_t) overwritten;
    TvPremises left_out;
    TV_LIST(TvSavedAnswer *) answers;
    TvMap filed; /* the same, by address */
} TvSavedSection;

/* Start one as `{.arena = arena}`. */
typedef struct {
    TvArena *arena;
    TV_LIST(const char *) lines;
    bool is_of_recorded_launches, keeps_contents;
    bool claims_bounds, assumes_of_execution;
    TV_LIST(const TvSavedSymbol *) symbols;
    TvSavedTerms terms;
    TV_LIST(TvSavedSection *) sections;
} TvCertificate;

/* The line must outlive the certificate. */
bool tv_add_certificate_line(TvCertificate *certificate, const char *line, TvError *error);

/* An error that quotes the line. Returns false. */
bool tv_refuse_line(TvError *error, const char *line, const char *complaint);

#endif
