// Watches the MPI calls that send, receive or wait.
#ifndef TESTS_FAULTS_MESSAGES_H
#define TESTS_FAULTS_MESSAGES_H

// If it is set, it is called before each, with the call's name.
extern void (*before_message)(const char *call);

#endif
