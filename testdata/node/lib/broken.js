const total = ;
