#include "report/document.h"

#include <ctype.h>
#include <string.h>

#include "report/escape.h"

/* \@nodocument becomes \relax at \begin{document}, so this tells a file that is \input from one that is run.
 */
static const char latex_opening[] =
    "% Written by tileverify. Compile it by itself, or \\input it into a paper.\n"
    "\\expandafter\\ifx\\csname @nodocument\\endcsname\\relax\n"
    "  \\def\\tileverifyend{}\n"
    "\\else\n"
    "  \\documentclass{article}\n"
    "  \\usepackage[margin=2.2cm]{geometry}\n"
    "  \\def\\tileverifyend{\\end{document}}\n"
    "  \\begin{document}\n"
    "  \\appendix\n"
    "\\fi\n"
    "\\begingroup\\raggedright\\setlength{\\parskip}{0.5ex}\n\n";

/* Inert in a code span, but not for every program that reads Markdown. */
static bool looks_like_markup(const char *text) {
    for (const char *at = text; *at; at++)
        if (*at == '`' || (*at == '<' && (isalpha((unsigned char)at[1]) || at[1] == '/' || at[1] == '!')) ||
            (*at == ']' && at[1] == '('))
            return true;
    return false;
}

const char *tv_code(const TvDocument *document, const char *text) {
    TvArena *arena = document->arena;
    if (document->markup == TV_LATEX)
        return tv_format(arena, "\\texttt{%s}", tv_escape(arena, TV_FOR_LATEX, text));
    if (!*text || looks_like_markup(text))
        return tv_escape(arena, TV_FOR_MARKDOWN, text);
    return tv_format(arena, "`%s`", tv_escape(arena, TV_FOR_TERMINAL, text));
}

const char *tv_plain(const TvDocument *document, const char *text) {
    TvArena *arena = document->arena;
    TvMedium medium = document->markup == TV_LATEX ? TV_FOR_LATEX : TV_FOR_MARKDOWN;
    TvText out = {.arena = arena};
    for (const char *open, *close; (open = strchr(text, '`')) && (close = strchr(open + 1, '`'));
         text = close + 1) {
        tv_append(&out, tv_escape(arena, medium, tv_copy_text(arena, text, (size_t)(open - text))));
        tv_append(&out, tv_code(document, tv_copy_text(arena, open + 1, (size_t)(close - open - 1))));
        tv_append(&out, close[1] == '`' ? " " : ""); /* adjacent spans would fuse their delimiters */
    }
    tv_append(&out, tv_escape(arena, medium, text));
    return tv_text_string(&out);
}

const char *tv_strong(const TvDocument *document, const char *markup) {
    return tv_format(document->arena, document->markup == TV_LATEX ? "\\textbf{%s}" : "**%s**", markup);
}

TvDocument tv_document_begin(TvArena *arena, TvMarkup markup) {
    TvDocument document = {.arena = arena, .markup = markup, .text.arena = arena};
    tv_append(&document.text, markup == TV_LATEX ? latex_opening : "<!-- Written by tileverify. -->\n");
    return document;
}

static void end_list(TvDocument *document) {
    if (document->in_list)
        tv_append(&document->text, document->markup == TV_LATEX ? "\\end{itemize}\n\n" : "\n");
    document->in_list = false;
}

void tv_title(TvDocument *document, const char *markup) {
    tv_paragraph(document, document->markup == TV_LATEX ? "\\section{%s}" : "# %s", markup);
}

void tv_heading(TvDocument *document, const char *markup) {
    tv_paragraph(document, document->markup == TV_LATEX ? "\\subsection{%s}" : "## %s", markup);
}

void tv_paragraph(TvDocument *document, const char *format, ...) {
    end_list(document);
    va_list arguments;
    va_start(arguments, format);
    tv_appendf(&document->text, "%s\n\n", tv_vformat(document->arena, format, arguments));
    va_end(arguments);
}

void tv_list_item(TvDocument *document, const char *format, ...) {
    bool is_latex = document->markup == TV_LATEX;
    if (is_latex && !document->in_list)
        tv_append(&document->text,
                  "\\begin{itemize}\\setlength{\\itemsep}{0pt}\\setlength{\\parskip}{0pt}\n");
    document->in_list = true;
    va_list arguments;
    va_start(arguments, format);
    tv_appendf(&document->text, "%s %s\n", is_latex ? "\\item[$\\bullet$]" : "-",
               tv_vformat(document->arena, format, arguments));
    va_end(arguments);
}

const char *tv_document_end(TvDocument *document) {
    end_list(document);
    if (document->markup == TV_LATEX)
        tv_append(&document->text, "\\par\\endgroup\n\\tileverifyend\n");
    else
        document->text.bytes[--document->text.length] = '\0';
    return tv_text_string(&document->text);
}
