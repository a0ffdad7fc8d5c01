#include "drivers.h"

#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "../path.h"

static const char *setting(const char *variable, const char *otherwise)
{
    const char *value = getenv(variable);
    return value && *value ? value : otherwise;
}

/* `folder` may be empty. */
static void add(driver_list *list, const char *folder, const char *name, size_t length)
{
    const bool parted = !*folder || folder[strlen(folder) - 1] == '/';
    if (length > 0 && list->count < MOST_DRIVERS)
        snprintf(list->paths[list->count++], sizeof *list->paths, "%s%s%.*s", folder,
                 parted ? "" : "/", (int)length, name);
}

static bool add_folder(driver_list *list, const char *folder)
{
    struct dirent **entries;
    const int count = scandir(folder, &entries, NULL, alphasort);
    for (int i = 0; i < count; i++) {
        if (path_ends_with(entries[i]->d_name, ".icd"))
            add(list, folder, entries[i]->d_name, strlen(entries[i]->d_name));
        free(entries[i]);
    }
    if (count >= 0)
        free(entries);
    return count >= 0;
}

/* OCL_ICD_VENDORS is a folder, an .icd file, which may be in the usual folder, or a library. */
void drivers_find(driver_list *list)
{
    const char *usual = setting("OPENCL_VENDOR_PATH", "/etc/OpenCL/vendors");
    const char *chosen = setting("OCL_ICD_VENDORS", usual);
    list->count = 0;
    snprintf(list->folder, sizeof list->folder, "%s", chosen);
    if (!add_folder(list, chosen) && chosen != usual) {
        const bool bare = path_ends_with(chosen, ".icd") && !strchr(chosen, '/');
        add(list, bare && access(chosen, F_OK) != 0 ? usual : "", chosen, strlen(chosen));
    }
    for (const char *more = setting("OCL_ICD_FILENAMES", ""); *more; more += *more == ':') {
        const size_t length = strcspn(more, ":");
        add(list, "", more, length);
        more += length;
    }
}

static finding examine_library(const char *path, const char *library, const char *remedy)
{
    void *loaded = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
    if (!loaded)
        return found(FAILED, "%s does not load: %s. %s", path, dlerror(), remedy);
    if (!dlsym(loaded, "clGetExtensionFunctionAddress") && !dlsym(loaded, "clIcdGetPlatformIDsKHR"))
        return found(FAILED, "%s: %s is not an OpenCL driver. %s", path, library, remedy);
    return found(SOUND, "%s", library);
}

finding driver_examine(const char *path)
{
    if (!path_ends_with(path, ".icd"))
        return examine_library(path, path, "Check OCL_ICD_VENDORS and OCL_ICD_FILENAMES");
    FILE *file = fopen(path, "r");
    if (!file)
        return found(FAILED, "cannot read %s: %s", path, strerror(errno));
    char library[1024] = "";
    const size_t length = fgets(library, sizeof library, file) ? strcspn(library, "\n") : 0;
    fclose(file);
    library[length] = '\0';
    if (length == 0)
        return found(FAILED, "%s names no library. Install that driver again", path);
    if (strchr(" \t\r", library[length - 1]))
        return found(FAILED,
                     "%s has a space or a carriage return after the library's name, which "
                     "the loader takes as part of it. Remove that",
                     path);
    return examine_library(path, library,
                           "Install that driver again, or remove the file if the driver is gone "
                           "for good. A container must be started with access to the GPU");
}
