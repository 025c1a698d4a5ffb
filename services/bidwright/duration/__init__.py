"""How long will this project take?"""
