/* A string as JSON writes it. */
#ifndef AJ_CLI_ESCAPE_H
#define AJ_CLI_ESCAPE_H

/* In quotes, and as valid UTF-8. The caller frees it; NULL without memory. */
char *cli_json_escape(const char *string);

#endif
