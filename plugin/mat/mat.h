// What most of the plugin needs of the sparse Mat types.
#ifndef PETSCOPENCL_MAT_H
#define PETSCOPENCL_MAT_H

#include "plugin/mat/settle.h"
#include "plugin/residency/mat_store.h"

#endif
