version: v2
lint:
  use: [STANDARD, COMMENTS]
  except:
    # Calls that return a key, a version or a status return that message itself.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
