# gcnpipe's cut with no pass in it, which moves the figures by itself.
stage pre_ra { }
