"""The wire format between the gateway and inference. `make proto` writes the `_pb2` files."""
