/* Cuts a web that finds no place into webs that are joined by moves. */
#ifndef ALLOCATE_SPLIT_H
#define ALLOCATE_SPLIT_H

#include "webs.h"

typedef struct junction_mark {
    uint32_t stamp, index;
} junction_mark;

/* Working space; all zeroes at first. */
typedef struct splitter {
    gcn_id_vector spans, sets;
    gcn_id_vector index_of; /* per span, where it is in `spans` */
    junction_mark *junctions;
    uint32_t stamp;
} splitter;

/* Whether the web came apart. Either way, the webs added at the end replace it. */
bool split_web(splitter *self, colouring *colours, uint32_t web);

#endif
