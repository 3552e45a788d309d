#include "frontends/script/shipped.h"

#include "base/names.h"

#define FOLDER "adjoin/"

static const char paths[] = {
#include "library/paths.adj.inc"
};

static const char rates[] = {
#include "library/rates.adj.inc"
};

static const shipped_library libraries[] = {{FOLDER "paths.adj", "<" FOLDER "paths.adj>", paths},
                                            {FOLDER "rates.adj", "<" FOLDER "rates.adj>", rates}};

bool aj_is_shipped_name(const char *name) { return strncmp(name, FOLDER, strlen(FOLDER)) == 0; }

const shipped_library *aj_shipped_library(const char *name, aj_error *error) {
    aj_suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < AJ_COUNT(libraries); i++) {
        if (strcmp(libraries[i].name, name) == 0)
            return &libraries[i];
        aj_suggest(&nearest, libraries[i].name);
    }
    aj_error_set(error, AJ_INVALID, "there is no file or shipped library %s; did you mean %s?",
                 name, nearest.best ? nearest.best : libraries[0].name);
    return NULL;
}
