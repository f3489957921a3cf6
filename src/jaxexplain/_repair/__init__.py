"""From a rule's candidates and the slips that the program's words show, to the fixes on offer."""
