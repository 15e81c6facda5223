/* expat, for small documents that hold only elements and text. */
#ifndef PAIMON_BASE_XML_H
#define PAIMON_BASE_XML_H

#include "base/array.h"

/* <a><b>text</b></a> gives {"/a/b", "text"} and then {"/a", ""}. */
typedef struct XmlElement
{
	const char *path;
	const char *text;
} XmlElement;

typedef ArrayOf(XmlElement) XmlDocument;

/* The elements in the order in which they end. There are none if the text is not well formed. */
extern XmlDocument xml_read(Bytes text);

/* Of the first element with this path, or NULL. */
extern const char *xml_text(XmlDocument document, const char *path);

#endif
