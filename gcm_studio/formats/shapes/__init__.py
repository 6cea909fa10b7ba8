"""Files of landmarks and curves: TPS, NTS, MorphoJ, StereoMorph, ImageJ and others."""
