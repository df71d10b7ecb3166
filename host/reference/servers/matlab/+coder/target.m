function answer = target(name)
  % In the interpreter the target is 'MATLAB', and without a name to compare it with, it is empty.
  if nargin == 0
    answer = '';
  else
    answer = strcmpi(name, 'MATLAB');
  end
end
