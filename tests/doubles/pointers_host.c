/* Usage: HOW PLUG-IN... Runs the `main` of each that has one. HOW is LOCAL, GLOBAL, UNLOAD to close
 * each before the next, or THREADS to do nothing but load each over and over in a thread. */
#include <dlfcn.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *load(const char *path, int scope)
{
    void *plugin = dlopen(path, RTLD_NOW | scope);
    if (!plugin || dlerror())
        exit(2);
    return plugin;
}

static void *reload(void *path)
{
    for (int i = 0; i < 200; i++)
        dlclose(load(path, RTLD_LOCAL));
    return NULL;
}

static void run(const char *path, const char *how)
{
    void *plugin = load(path, strcmp(how, "GLOBAL") == 0 ? RTLD_GLOBAL : RTLD_LOCAL);
    int (*plugin_main)(void) = dlsym(plugin, "main");
    if (plugin_main && plugin_main() != 0)
        exit(3);
    void **variable = dlsym(plugin, "cuMemFree");
    if (variable)
        printf("by handle: %d\n", ((int (*)(long)) * variable)(0));
    if (strcmp(how, "UNLOAD") == 0) {
        dlclose(plugin);
        printf("unloaded: %d\n", !dlopen(path, RTLD_NOW | RTLD_NOLOAD));
    }
}

int main(int count, char **words)
{
    pthread_t threads[count];
    int started = 0;
    for (int i = 2; i < count; i++)
        if (strcmp(words[1], "THREADS") == 0)
            pthread_create(&threads[started++], NULL, reload, words[i]);
        else
            run(words[i], words[1]);
    while (started > 0)
        pthread_join(threads[--started], NULL);
    return 0;
}
