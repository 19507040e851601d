//! Internal to Stile: the CUE language.
