"""Route handlers, a module for each resource. A handler parses, calls one function and answers."""
