#include "square.c"
