// SPDX-License-Identifier: MIT OR GPL-2.0-only
#include "cli/words.h"

#include "base/log.h"
#include "base/text.h"
#include "fetch/lines.h"

struct visitor {
	struct line_sink sink;
	word_fn visit;
	void *context;
	int error;
	char line[MAX_LINE_BYTES + 1];
};

static bool on_line(struct line_sink *sink, const char *line, size_t bytes,
		    __maybe_unused uint32_t number)
{
	struct visitor *visitor = (struct visitor *)sink;
	size_t start = starts_with(line, "\xef\xbb\xbf") ? 3 : 0;

	start += strspn(line + start, " \t");
	while (bytes > start && (line[bytes - 1] == ' ' || line[bytes - 1] == '\t'))
		bytes--;
	*(char *)mempcpy(visitor->line, line + start, bytes - start) = '\0';
	visitor->error =
		bytes > start ? visitor->visit(visitor->context, visitor->line, bytes - start) : 0;
	return !visitor->error;
}

static int visit_lines(word_fn visit, void *context)
{
	__cleanup_free struct visitor *visitor = zalloc(sizeof(*visitor));
	struct failure failure = {};
	__cleanup(file_input_close) struct file_input *file = file_input_open("-", &failure);

	visitor->sink.line = on_line;
	visitor->visit = visit;
	visitor->context = context;
	if (file && lines_read_plain(&file->input, &visitor->sink))
		return 0;
	return visitor->error ?: fail(-EINVAL, "standard input: %s", failure.cause);
}

int words_visit(const struct array *words, word_fn visit, void *context)
{
	int error = 0;

	array_for_each(word, words, const char *const)
		if (!error)
			error = strcmp(*word, "-") ? visit(context, *word, strlen(*word)) :
						     visit_lines(visit, context);
	return error;
}
