#include "fault.h"

#include "paths.h"

kind host_allocation = {.name = "host allocation"}, new_thread = {.name = "new thread"};
kind lost_command = {.name = "lost command"};

static fault waiting;
static atomic_bool armed, struck;

void arm(fault f)
{
    for (size_t i = 0; kind_at(i); i++)
        kind_at(i)->calls = 0;
    waiting = f;
    struck = false;
    armed = true;
}

bool disarm(void)
{
    armed = false;
    mend_queues();
    return struck;
}

cl_int strike(kind *k)
{
    if (!armed)
        return CL_SUCCESS;
    const bool related = k == waiting.kind || (k->of_driver && waiting.kind->of_driver);
    const long number = ++k->calls;
    note_path(k, number);
    if (number == waiting.number && k == waiting.kind) {
        k->strikes++;
        struck = true;
        return code_of(&waiting);
    }
    return struck && waiting.lasting && related ? code_of(&waiting) : CL_SUCCESS;
}
