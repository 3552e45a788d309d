/* Choosing the command, and help. */
#include "base/names.h"
#include "frontends/cli/console.h"
#include "frontends/cli/options.h"

#include <stdio.h>

static const char *const file_usage[] = {
    [CLI_NO_FILE] = "", [CLI_MAY_TAKE_FILE] = " [FILE]", [CLI_NEEDS_FILE] = " FILE"};

static void print_help(const cli_program *program, FILE *to) {
    fprintf(to, "usage: %s COMMAND [FILE] [FLAG...]\n\n%s\n\n", program->name, program->summary);
    for (size_t i = 0; i < program->command_count; i++) {
        const cli_command *command = &program->commands[i];
        fprintf(to, "  %s%-*s %s\n", command->name, 14 - (int)strlen(command->name),
                file_usage[command->file], command->summary);
    }
    fprintf(to,
            "\nFILE is a script or a saved tape. `%s COMMAND --help` lists a command's flags,\n"
            "and `%s --version` gives the version.\n\n"
            "Exit status: 0 fine; 1 a figure is not finite or a check failed; 2 bad usage or\n"
            "input; 3 the backend is unavailable or failed.\n",
            program->name, program->name);
}

static void print_command_help(const cli_program *program, const cli_command *command) {
    printf("usage: %s %s%s [FLAG...]\n\n%s: %s\n\nFlags, with defaults in brackets:\n",
           program->name, command->name, file_usage[command->file], command->name,
           command->summary);
    cli_print_flags(command->groups);
}

static const cli_command *find_command(const cli_program *program, const char *name,
                                       aj_error *error) {
    aj_suggestion nearest = {.wanted = name};
    for (size_t i = 0; i < program->command_count; i++) {
        if (strcmp(program->commands[i].name, name) == 0)
            return &program->commands[i];
        aj_suggest(&nearest, program->commands[i].name);
    }
    aj_suggest(&nearest, "--help");
    aj_suggest(&nearest, "--version");
    if (nearest.best)
        aj_error_set(error, AJ_INVALID, "there is no command '%s'; did you mean '%s'?", name,
                     nearest.best);
    else
        aj_error_set(error, AJ_INVALID,
                     "there is no command '%s'; a command comes first, as in `%s %s FILE`", name,
                     program->name, program->commands[0].name);
    return NULL;
}

static bool is_help_flag(const char *word) {
    return strcmp(word, "--help") == 0 || strcmp(word, "-h") == 0;
}

static bool asks_for_help(int count, char **words) {
    for (int i = 0; i < count && strcmp(words[i], "--") != 0; i++)
        if (is_help_flag(words[i]))
            return true;
    return false;
}

static int run_command(const cli_command *command, int count, char **words) {
    cli_options options;
    aj_error error;
    bool parsed = cli_options_parse(&options, command, count, words, &error);
    int status = parsed ? command->run(&options) : cli_fail(&error);
    cli_options_free(&options);
    return status;
}

static int dispatch(const cli_program *program, int count, char **words) {
    if (count <= 0) {
        print_help(program, stderr);
        return CLI_BAD_INPUT;
    }
    if (strcmp(words[0], "--version") == 0) {
        printf("%s %s\n", program->name, aj_version());
        return CLI_FINE;
    }
    bool help_first = is_help_flag(words[0]) || strcmp(words[0], "help") == 0;
    if (help_first && count == 1) {
        print_help(program, stdout);
        return CLI_FINE;
    }
    aj_error error;
    const cli_command *command = find_command(program, words[help_first], &error);
    if (!command)
        return cli_fail(&error);
    if (!help_first && !asks_for_help(count, words))
        return run_command(command, count - 1, words + 1);
    print_command_help(program, command);
    return CLI_FINE;
}

int cli_main(const cli_program *program, int argc, char **argv) {
    cli_console_open(program->name);
    return cli_console_close(dispatch(program, argc - 1, argv + 1));
}
