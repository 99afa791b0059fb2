module producer

go 1.21

require github.com/databricks/zerobus-sdk-go v0.2.1
