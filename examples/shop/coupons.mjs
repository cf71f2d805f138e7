// The script has a bug: a user can redeem a coupon twice.
const REDEEM = `
  local left = tonumber(redis.call('GET', KEYS[1]) or 0)
  if left == 0 then
    return 'sold out'
  end
  local isNew = redis.call('SADD', KEYS[2], ARGV[1])
  if not isNew then
    return 'already used'
  end
  redis.call('DECR', KEYS[1])
  return 'ok'
`;

export function redeem(redis, coupon, user) {
  return redis.eval(REDEEM, 2, `{${coupon}}:left`, `{${coupon}}:users`, user);
}
