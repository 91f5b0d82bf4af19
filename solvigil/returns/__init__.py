"""Reading returns from files, and keeping every version of them."""
