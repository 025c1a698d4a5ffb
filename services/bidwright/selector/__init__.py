"""Does this project suit design-build?"""
