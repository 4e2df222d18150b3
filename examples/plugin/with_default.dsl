include "default";
load "sink_constants";
stage pre_ra { sink_constants; }
