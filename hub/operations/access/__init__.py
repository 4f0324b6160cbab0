"""Who may do what: rules, tokens and the owner's sign-ins."""
