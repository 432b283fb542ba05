/* The letter case that a file has on disk, where the file system would find it in any. */
#ifndef RMI_BASE_SPELLING_H
#define RMI_BASE_SPELLING_H

/* `name` points at the last parts of `path`, which exists. This corrects their ASCII letter case, if it can. */
void rmi_spell_as_on_disk(char *path, char *name);

#endif
