pkg_check_modules(zstd REQUIRED IMPORTED_TARGET libzstd)
worldhold_module(history PUBLIC worldhold::model worldhold::sql PRIVATE PkgConfig::zstd)
