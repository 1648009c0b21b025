// The OpenCL loader passes in silence over a driver that it cannot load. This finds out why, by
// loading the drivers that the loader was told of.
#ifndef OCL_BROKEN_DRIVERS_H
#define OCL_BROKEN_DRIVERS_H

// Returns a sentence for each such driver, with the dynamic linker's reason, in static memory. Each
// sentence starts with a space, and the text is empty if all drivers load. Call it only after the
// loader has listed its platforms, so that it starts no driver by itself.
const char *ocl_broken_drivers(void);

#endif
