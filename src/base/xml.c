#include "base/xml.h"

#include <expat.h>

#define MAX_PATH_LENGTH 256

typedef struct XmlReader
{
	XML_Parser parser;
	StringInfoData path;
	StringInfoData text;
	XmlDocument document;
} XmlReader;

static void
on_start(void *argument, const char *name, const char **attributes)
{
	XmlReader *reader = argument;

	appendStringInfo(&reader->path, "/%s", name);
	resetStringInfo(&reader->text);
	if (reader->path.len > MAX_PATH_LENGTH)
		XML_StopParser(reader->parser, XML_FALSE);
}

static void
on_text(void *argument, const char *text, int size)
{
	append_bytes(&((XmlReader *) argument)->text, text, size);
}

static void
on_end(void *argument, const char *name)
{
	XmlReader *reader = argument;

	array_push(reader->document,
			   (XmlElement){pstrdup(reader->path.data), pstrdup(reader->text.data)});
	reader->path.len -= (int) strlen(name) + 1;
	reader->path.data[reader->path.len] = '\0';
	resetStringInfo(&reader->text);
}

static void
free_parser(void *reader)
{
	XML_ParserFree(((XmlReader *) reader)->parser);
}

XmlDocument
xml_read(Bytes text)
{
	XmlReader *reader = palloc0(sizeof(XmlReader));

	/* S3 sends spaces, even ahead of the declaration, to keep a slow request alive. */
	while (text.size > 0 && isspace(text.data[0]))
		text = bytes_of(text.data + 1, text.size - 1);
	initStringInfo(&reader->path);
	initStringInfo(&reader->text);
	on_context_reset(free_parser, reader);
	reader->parser = require_memory(XML_ParserCreate(NULL));
	XML_SetUserData(reader->parser, reader);
	XML_SetElementHandler(reader->parser, on_start, on_end);
	XML_SetCharacterDataHandler(reader->parser, on_text);
	return XML_Parse(reader->parser, (const char *) text.data, (int) text.size, XML_TRUE) ==
				   XML_STATUS_OK
			   ? reader->document
			   : (XmlDocument){0};
}

const char *
xml_text(XmlDocument document, const char *path)
{
	array_each(element, document)
		if (strcmp(element.path, path) == 0)
			return element.text;
	return NULL;
}
