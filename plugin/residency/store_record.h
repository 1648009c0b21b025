// The insides of a matrix's store, and how it finds changes on the host. Only the mat_store*.c
// files include this.
#ifndef PETSCOPENCL_RESIDENCY_STORE_RECORD_H
#define PETSCOPENCL_RESIDENCY_STORE_RECORD_H

#include "mpi/multiply.h"
#include "plugin/petsc/mat_arrays.h"
#include "plugin/residency/store_terms.h"

// What a matrix looked like when the store last looked. For an MPI matrix only the states are set.
typedef struct {
  PetscObjectState state;
  MatStructureKey structure;
  MatArrays arrays;
  uint64_t pattern_print, values_print; // of samples, or under -opencl_check of everything
  uint64_t quiet_stretch;               // in which those were taken, or 0
} MatSignature;

// A fingerprint of a whole pattern, with the nonzero state at which it was taken.
typedef struct {
  bool is_known;
  uint64_t print;
  PetscObjectState nonzero_state;
} PatternPrint;

typedef struct {
  PetscObjectId owner;
  MatStorePolicy policy;
  MatVersions versions; // of an MPI matrix, without those of its blocks
  MatSignature seen;

  // What the hooks and the pointers have told since then.
  bool has_new_values, has_new_pattern;
  bool was_exposed;    // so the program may have written since
  uint64_t exposed_in; // the quiet stretch of that look, or 0
  PatternPrint whole_pattern;
  bool expects_assembly;

  // The device's copy of a sequential matrix.
  MatVersions on_device;
  ocl_matrix sparse;
  ocl_buffer values; // of a dense matrix, or new ones for a pattern that the device does not have

  Halo *halo; // of an MPI matrix, for on_device.ghosts

  // For MAT_STORE_DEVICE_ONLY.
  MatHostFetcher *fetch;
  uint64_t values_on_host;
  bool is_fetching;
} MatStore;

// The matrix's store, or NULL if it has none yet.
PetscErrorCode StoreFind(Mat A, MatStore **store);

// The matrix's store, which is made if need be.
PetscErrorCode StoreGet(Mat A, MatStore **store);

// Destroys the store that is attached to the matrix, even one for its former insides.
PetscErrorCode StoreDrop(Mat A);

// Frees all that the store has on the device.
PetscErrorCode StoreReleaseDevice(MatStore *store);

// Gives the store's values a new version, or its pattern and its values.
void StoreAdvance(MatStore *store, MatChange change);

// Compares a sequential matrix with its signature, and advances the versions if it has changed.
// Afterwards `seen.arrays` are its arrays. One that lives on the device alone is left as it is.
PetscErrorCode StoreLookAtBlock(Mat block, MatStore *store);

// Takes the signature of a sequential matrix that the store itself has just written.
PetscErrorCode StoreSign(Mat block, MatStore *store);

// Compares the whole pattern of a sequential matrix with its last fingerprint.
void StoreComparePattern(Mat block, MatStore *store, const MatArrays *arrays);

#endif
