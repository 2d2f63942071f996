module kemd-example

go 1.26.0

require kemd/clients/go v0.0.0

require (
	golang.org/x/crypto v0.62.0 // indirect
	golang.org/x/sys v0.51.0 // indirect
)

replace kemd/clients/go => ../../clients/go
