//! Internal to Stile: the select language of ModRules.
