#ifndef TV_MODEL_VERSION_H
#define TV_MODEL_VERSION_H

#define TV_VERSION "0.1.0"

#endif
