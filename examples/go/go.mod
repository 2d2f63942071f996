module kemd-example

go 1.26
