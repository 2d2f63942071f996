version: v2
lint:
  use: [STANDARD, COMMENTS]
  except:
    # Calls that return a key, a version or a status return that message itself.
    - RPC_REQUEST_RESPONSE_UNIQUE
    - RPC_RESPONSE_STANDARD_NAME
breaking:
  use: [FILE]
  except:
    # The first release set none of these. Go's users had to pass a package, which still wins, and
    # Java's names are the defaults.
    - FILE_SAME_GO_PACKAGE
    - FILE_SAME_JAVA_OUTER_CLASSNAME
    - FILE_SAME_JAVA_PACKAGE
