mod dependency_cycle;

group!("Templates": dependency_cycle);
