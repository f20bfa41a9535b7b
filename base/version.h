#ifndef TV_BASE_VERSION_H
#define TV_BASE_VERSION_H

#define TV_VERSION "0.2.0"

#endif
