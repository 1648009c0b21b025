// Names the time that a KSP or a PC spends on the host, and says why it is there and what would
// move it. It only reads the solver, and sends no message.
#ifndef PETSCOPENCL_REPORT_DIAGNOSIS_H
#define PETSCOPENCL_REPORT_DIAGNOSIS_H

#include "plugin/petsc/solver_internals.h"
#include "plugin/report/timeline.h"

// What the folders above know. None of these is collective, or changes anything.
typedef struct {
  MatrixPlace (*place_of)(Mat A);
  PC (*stand_in_of)(PC pc);         // the PC of ours that does its work, or NULL
  bool (*could_be_replaced)(PC pc); // by -opencl_replace_amg, which is not in use
  bool (*is_our_shell)(PetscObject shell);
} SolverProbes;

// The items of one solver.
typedef struct {
  Row *set_up, *work, *transfers, *host_solves;
  Surroundings within; // of what it calls
} Diagnosis;

// Forgets all solvers, as is needed when the timeline starts.
void DiagnosesStart(SolverProbes given);

// What surrounds the work of a PC, whether it is set up or not.
Surroundings SurroundingsWithin(PC pc, Surroundings outer);

// Gives the items of a PC that is set up. With `is_new`, as after a set-up, it judges the PC again;
// otherwise it may give its earlier answer. The result is valid until the next call.
const Diagnosis *DiagnosePC(PC pc, Surroundings outer, bool is_new);

// The same for a KSP's own steps.
const Diagnosis *DiagnoseKSP(KSP ksp, Surroundings outer);

// Notes which method drives a PC, before that is diagnosed.
void DiagnosesNoteMethod(KSP ksp);

#endif
