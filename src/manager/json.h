/* Writing JSON to a file or a writer, a piece at a time. After a failure the rest is ignored, until the end tells. */
#ifndef RMI_MANAGER_JSON_H
#define RMI_MANAGER_JSON_H

#include <resmgr/serial.h>

typedef struct rmi_json rmi_json;

/* Writes a whole document. */
typedef rm_result (*rmi_json_author)(rm_manager *rm, rmi_json *json);

/* The file is replaced only if all goes well. */
rm_result rmi_json_save(rm_manager *rm, rmi_json_author author, const char *path);
rm_result rmi_json_write(rm_manager *rm, rmi_json_author author, rm_writer *writer);

/* For punctuation, keys and numbers: 255 bytes at most. */
void rmi_json_printf(rmi_json *json, const char *format, ...) RM_PRINTF(2, 3);
/* The inside of a string. */
void rmi_json_escape(rmi_json *json, const char *text);
/* `,"key":"value"`, or nothing if the value is NULL. */
void rmi_json_member(rmi_json *json, const char *key, const char *value);

#endif
