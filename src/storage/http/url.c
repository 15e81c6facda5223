/* The text of URLs. */
#include "storage/http/http.h"

#include <curl/curl.h>

static char *
adopt(char *text)
{
	size_t size = strlen(require_memory(text)) + 1;
	char *copy = palloc_extended(size, MCXT_ALLOC_NO_OOM);

	if (copy != NULL)
		memcpy(copy, text, size);
	curl_free(text);
	return require_memory(copy);
}

char *
url_escape(const char *text)
{
	return adopt(curl_easy_escape(NULL, text, 0));
}

char *
url_unescape(const char *text)
{
	char *spaced = pstrdup(text);

	for (char *plus = spaced; (plus = strchr(plus, '+')) != NULL;)
		*plus = ' ';
	return adopt(curl_easy_unescape(NULL, spaced, 0, NULL));
}

static char *
url_clean_base(const char *url)
{
	CURLU *parts;
	char *text = NULL;
	char *clean;

	if ((pg_strncasecmp(url, "http://", 7) != 0 && pg_strncasecmp(url, "https://", 8) != 0) ||
		strpbrk(url, "@?#") != NULL)
		return NULL;
	parts = require_memory(curl_url());
	if (curl_url_set(parts, CURLUPART_URL, url, 0) == CURLUE_OK)
		curl_url_get(parts, CURLUPART_URL, &text, CURLU_NO_DEFAULT_PORT);
	curl_url_cleanup(parts);
	if (text == NULL)
		return NULL;
	clean = adopt(text);
	while (string_ends_with(clean, "/"))
		clean[strlen(clean) - 1] = '\0';
	return clean;
}

char *
endpoint_url(const char *endpoint)
{
	return url_clean_base(strstr(endpoint, "://") != NULL ? endpoint
														  : psprintf("https://%s", endpoint));
}
