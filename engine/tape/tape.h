/* What a tape holds, and the recording calls that only the op registry uses. */
#ifndef AJ_ENGINE_TAPE_TAPE_H
#define AJ_ENGINE_TAPE_TAPE_H

#include "base/names.h"
#include "engine/tape/axes.h"
#include "engine/tape/sharing.h"

#include <adjoin/data.h>
#include <adjoin/predicates.h>

/* Where nodes were recorded. Site 0 is nowhere, and a caller comes before its callee. */
typedef struct aj_site {
    aj_id file; /* a string of the tape, or AJ_NONE, as inside an op written in C */
    int line;
    aj_id op;     /* a string of the tape, or AJ_NONE outside any op */
    aj_id caller; /* the site that called `op`, or AJ_NONE */
} aj_site;

/* A warning from the recorder. The first two fields are strings of the tape. */
typedef struct aj_note {
    aj_id kind, message, site;
} aj_note;

typedef struct aj_declared_array {
    aj_axes axes;
    size_t first; /* of its inputs or outputs, which are consecutive; or its const */
} aj_declared_array;

/* A vector of arrays, in the order declared, with a name for each. */
typedef struct aj_array_table {
    aj_declared_array *items;
    size_t count, capacity;
    aj_names names;
} aj_array_table;

enum { AJ_ARRAY_ROLES = AJ_CONST_ARRAYS + 1 };

typedef struct aj_kept_const {
    aj_const setting;
    const aj_datum *data; /* NULL if all are numbers */
} aj_kept_const;

/* A date input, and the days on which the decisions taken from it hold. */
typedef struct aj_date_span {
    aj_id input, node;
    int32_t recorded, first, last;
} aj_date_span;

/* A piece of what the paths that meet its guard show: `text` or, where that is NULL, `value`. */
typedef struct aj_printed {
    const char *text;
    aj_value value;
    aj_predicate guard;
} aj_printed;

/* What new nodes inherit. */
typedef struct aj_scope {
    aj_id site;
    uint8_t flags;
    unsigned depth;      /* ops being expanded */
    unsigned rule_depth; /* rules among them */
    bool stopped;        /* inside an expansion whose derivative a rule replaces */
    /* Inside a standard op, whose host work repeats from call to call. Its work on draws, and a
     * user's own nodes, are all kept, since each has a line that a warning may name. */
    bool shares;
} aj_scope;

/* What some work on arrays gave, kept so that it is recorded once: see ops/memo.h. */
typedef struct aj_memo {
    aj_value values[6];
    const aj_value *array; /* for more than those, from aj_call_keep */
} aj_memo;

/* A requirement that is not on the tape yet. */
typedef struct aj_requirement {
    aj_value condition;
    aj_id message; /* a string of the tape */
} aj_requirement;

typedef AJ_VECTOR(aj_requirement) aj_deferred;

typedef struct aj_memo_entry {
    aj_memo memo;
    aj_value domain; /* what the work adds to the result of each op that uses it */
    /* The work's requirements, for as long as the tape has them only under guards. */
    const aj_requirement *requirements;
    size_t requirement_count;
} aj_memo_entry;

/* A solve whose residuals are being recorded. */
typedef struct aj_open_solve {
    aj_id first_unknown; /* of consecutive nodes */
    size_t unknowns;
    size_t first_residual; /* among the tape's */
    aj_id name, site;
    aj_value is_needed;
} aj_open_solve;

struct aj_tape {
    aj_program program; /* its results are the outputs */
    aj_names inputs, outputs, strings;
    AJ_VECTOR(double) input_values;
    AJ_VECTOR(aj_date_span) dates; /* in the order of their inputs */
    aj_ids empty_inputs;           /* rising: see aj_tape_note_empty_input */
    AJ_VECTOR(uint8_t) draws;      /* the opcode of each */
    AJ_VECTOR(aj_native) natives;
    AJ_VECTOR(aj_site) sites;
    AJ_VECTOR(aj_note) notes;
    AJ_VECTOR(aj_kept_const) consts;
    AJ_VECTOR(aj_printed) printed; /* which no copy or saved tape keeps */
    bool is_staged;                /* it has values across paths: see across.h */
    aj_array_table arrays[AJ_ARRAY_ROLES];
    aj_arena arena; /* for what natives, consts, arrays and memos point to */

    /* Used only while recording. */
    const aj_ops *ops;
    aj_scope scope;
    aj_sharing sharing;
    bool never_shares;
    aj_names memo_keys;
    AJ_VECTOR(aj_memo_entry) memos; /* one for each key */
    aj_predicate guard;
    AJ_VECTOR(aj_open_solve) solves; /* the innermost is last */
    aj_ids residuals;
    aj_deferred *deferred;     /* where ops' requirements go in place of the tape, or NULL */
    AJ_VECTOR(bool) has_slope; /* by node, as far as anyone has asked */
    AJ_VECTOR(uint8_t) signs;  /* likewise: see signs.h */
    aj_id recent_sites[1024];  /* by hash, so that a loop reuses its sites */
    aj_error error;
    size_t cause_offset; /* in its message, past the outermost file and line */
};

/* A copy for reading or further recording; NULL without memory. */
aj_tape *aj_tape_copy(const aj_tape *tape);

/* The first failure sticks. The message gains the current site, unless memory ran out. */
AJ_PRINTF(3) void aj_tape_refuse(aj_tape *tape, aj_status status, const char *format, ...);
/* Fails the tape for lack of memory unless `allocated`, which it returns. */
bool aj_tape_allocated(aj_tape *tape, bool allocated);
static inline bool aj_tape_recording(const aj_tape *tape) { return tape && !tape->error.status; }

/* These return a number in the tape's table, or fail the tape and return AJ_NONE. They copy. */
aj_id aj_tape_string(aj_tape *tape, const char *string);
aj_id aj_tape_native(aj_tape *tape, const aj_native *native);

/* NULL unless the input is a date. */
aj_date_span *aj_tape_date_span(const aj_tape *tape, size_t input);

/* Notes a const that has these elements in place of the values of `shape`. */
void aj_tape_keep_const(aj_tape *tape, aj_const shape, const aj_datum *elements);

/* Checks and copies an array, or fails the tape. The caller records the elements. */
bool aj_tape_add_array(aj_tape *tape, aj_array_role role, const char *name, aj_axes axes,
                       size_t first);
/* For any role but that of consts. */
static inline const aj_names *aj_tape_element_names(const aj_tape *tape, aj_array_role role) {
    return role == AJ_INPUT_ARRAYS ? &tape->inputs : &tape->outputs;
}

/* Marks new nodes as inside `op`, with `flags` added (AJ_IN_RULE also counts a rule and refuses
 * draws), until the caller puts the returned scope back in `tape->scope`. */
aj_scope aj_tape_enter(aj_tape *tape, const char *op, uint8_t flags);

/* Gives new nodes the site that another tape has under that number. */
void aj_tape_locate_like(aj_tape *tape, const aj_tape *other, aj_id site);

/* The flags of the value's node, or 0 for a known number. */
unsigned aj_value_flags(aj_value value);
/* Whether the value is a node of that primitive. */
bool aj_value_is(aj_value value, aj_opcode op);
/* Appends a node that has operands. Its flags gain what follows from them. */
aj_value aj_record_node(aj_tape *tape, aj_node node, const aj_value *values);
/* Node `id` of another program, which is no input or draw, with each operand `v` replaced by the
 * tape's node `names[v]`. It gives the new node, or AJ_NONE with the tape failed. */
aj_id aj_record_like(aj_tape *tape, const aj_program *from, aj_id id, const aj_id *names);
/* A primitive of one operand. A known number gives a known number. */
aj_value aj_record_unary(aj_opcode op, aj_value x);
/* Records one result of a native op, or computes it at once if all its arguments are known. */
aj_value aj_record_call(aj_tape *tape, const aj_native *native, const aj_value *arguments);

static inline bool aj_always_holds(aj_predicate p) {
    return !p.margin.tape && (p.is_negated ? p.margin.number <= 0 : p.margin.number > 0);
}
/* For a recorded condition on a standard op's arguments. It becomes a requirement, unless it or the
 * guard depends on a draw. Then this gives a `domain` node, for the op to add to its result, and
 * otherwise a known 0. */
aj_value aj_record_domain(aj_tape *tape, aj_value condition, const char *message);

/* Appends "payoff.adj:6: in op gate (lib.adj:2): ", or as much of it as is known. Returns the
 * length of the outermost part, here "payoff.adj:6: ". */
size_t aj_site_describe(const aj_tape *tape, aj_id site, aj_text *text);
static inline bool aj_site_is_in_c_op(const aj_tape *tape, aj_id site) {
    return tape->sites.items[site].op != AJ_NONE && tape->sites.items[site].file == AJ_NONE;
}
/* Whether two sites are one line, reached by the same calls. */
bool aj_same_place(const aj_tape *tape, aj_id a, aj_id b);
/* The innermost site that has a file, or site 0. */
const aj_site *aj_site_located(const aj_tape *tape, aj_id site);

#endif
