"""The wording of the code that runs the services: serving, the store, learning, the gateway, trainer and client."""
