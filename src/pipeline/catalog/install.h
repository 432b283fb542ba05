/* One install. install_source.c finds the files to install, and install.c writes them into the user's folder. */
#ifndef RMI_CATALOG_INSTALL_H
#define RMI_CATALOG_INSTALL_H

#include "pipeline/catalog/needs.h"

#include <resmgr/catalog.h>

typedef struct rmi_install {
    rm_manager *host;
    const rm_install_desc *desc;
    rmi_progress progress;
    rmi_needs needs; /* in the manager that has the files: the host's, or a private one that has mounted the package */
    rm_mount origin; /* in the host's manager, the mount of the file that was asked for; else zero */
} rmi_install;

/* Whether a needed file is the game's own, in another of its local mounts, and so is not to be copied. */
bool rmi_install_game_has(rmi_install *install, const rmi_need *need);
/* Finishes the needs, whose roots have been added, and writes their files into the user's folder. */
rm_result rmi_install_needs(rmi_install *install);

#endif
