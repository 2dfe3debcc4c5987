NAME = "imported by a computed name"
