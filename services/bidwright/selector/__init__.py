"""The selector: says which delivery method fits a project, and learns from the agency's finished projects."""
