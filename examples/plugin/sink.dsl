target gfx906;
load "sink_constants";

stage pre_ra {
  if constant_gap > 1 { sink_constants(beyond: 1); }
}

expect "early": constant_gap == 0 && vgprs == 2;
