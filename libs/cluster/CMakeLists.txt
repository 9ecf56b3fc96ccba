find_package(fmt REQUIRED)
pkg_check_modules(nats REQUIRED IMPORTED_TARGET libnats)
worldhold_module(cluster PUBLIC worldhold::model worldhold::sql PRIVATE PkgConfig::nats fmt::fmt Threads::Threads)
