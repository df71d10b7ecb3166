function varargout = const(value, varargin)
  % The value itself, or what a function gives for the other arguments.
  if is_function_handle(value)
    [varargout{1:max(1, nargout)}] = value(varargin{:});
  else
    varargout = {value};
  end
end
