module goport

go 1.21
