// The time that -opencl_replace_amg could save, for -opencl_view.
#ifndef PETSCOPENCL_REPORT_HOST_MULTIGRID_H
#define PETSCOPENCL_REPORT_HOST_MULTIGRID_H

// Counts time that GAMG, ML or BoomerAMG has spent on the host.
void HostMultigridAddSeconds(double seconds);

// Gives that time, and starts again from zero.
double HostMultigridTakeSeconds(void);

#endif
