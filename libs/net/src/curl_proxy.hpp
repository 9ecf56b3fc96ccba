#pragma once

#include <curl/curl.h>

namespace worldhold::net {

/// Whether the URL's host is this machine, which a proxy from the environment could not reach.
bool names_this_machine(CURLU* url);

}  // namespace worldhold::net
